#!/usr/bin/env bash
# Times the command on files of many small dumps, in 1 GB of address space. It needs no GPU.
set -euo pipefail
cd "$(dirname "$0")/../build"
trap 'rm -f dumps.glog' EXIT

for dump_count in 200000 2000000; do
  GRIDLOG_CAPTURE=dumps.glog GRIDLOG_TEXT=off bench/gridlog_bench_dumps "$dump_count"
  for command in cat "diff dumps.glog" export "export --format csv"; do
    read -ra arguments <<<"$command dumps.glog"
    GRIDLOG_DISK_LIMIT=1M prlimit --as=1000000000 \
      time --format "$dump_count dumps, $command: %e s, %M KiB" ./gridlog "${arguments[@]}" >/dev/null
  done
done
