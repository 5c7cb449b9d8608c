#include "store/packet_buffer.hpp"

#include <algorithm>
#include <utility>

#include "base/containers.hpp"
#include "config/configuration.hpp"

namespace gridlog::detail {

memory_budget make_memory_budget(const configuration& settings) {
  const spill_file_pool::limits pool_limits{settings.disk_limit, settings.unspilled_limit};
  return {settings.memory_limit,
          std::make_shared<spill_file_pool>(settings.spill_path, pool_limits),
          std::min(settings.host_threads, spill_file_pool::file_count),
          settings.order == log_order::site};
}

bool packet_buffer::add_packets(const packet_group& group, const body_chunk& chunk) {
  if (should_spill()) {
    if (budget_->spill_pool->is_full()) {
      statistics_.over_limit += group.statistics.record_count;
      return false;
    }
    spill_packets();
  }
  try {
    batch_.append(group.packets, chunk);
  } catch (const std::bad_alloc&) {
    spill_packets();
    batch_.append(group.packets, chunk);
  }
  resident_statistics_.add(group.statistics);
  budget_->used_bytes += group.statistics.memory_bytes;
  earliest_launch_ = std::min(earliest_launch_, group.packets[0].launch);
  newest_launch_ = std::max(newest_launch_, group.packets[0].launch);
  return true;
}

bool packet_buffer::should_spill() const {
  // Large enough to split among threads, and small enough that each spill reuses the same pages.
  constexpr u64 spill_threshold_bytes = u64{16} << 20;
  if (spill_run_)
    return resident_statistics_.memory_bytes >=
           std::min(spill_threshold_bytes, budget_->limit_bytes / 8);
  return budget_->used_bytes + resident_statistics_.get_sort_memory(budget_->sorts_each_record) -
             resident_statistics_.memory_bytes >=
         budget_->limit_bytes;
}

// If this throws, no packet is lost.
void packet_buffer::spill_packets() {
  if (!deferred_batches_.empty()) {
    packet_batch merged;
    const auto append_to_merged = [&](const packet& source, const body_chunk& chunk) {
      merged.append(source, chunk);
    };
    for (const auto& [launch, deferred] : deferred_batches_)
      deferred.for_each_packet(append_to_merged);
    batch_.for_each_packet(append_to_merged);
    batch_ = std::move(merged);
    deferred_batches_.clear();
  }
  spill_run new_run = spill_run::from_packets(batch_.packets, resident_statistics_.memory_bytes,
                                              budget_->spill_pool, budget_->spill_thread_count);
  if (spill_run_) {
    spill_run_->append_run(new_run);
  } else {
    spill_run_ = std::move(new_run);
  }
  batch_ = {};
  budget_->used_bytes -= std::exchange(resident_statistics_, {}).memory_bytes;
}

packet_batch packet_buffer::extract_packets(u64 last_launch) {
  packet_batch extracted =
      spill_run_ ? extract_spilled(last_launch) : extract_resident(last_launch);
  statistics_.records = extracted.statistics.records;
  extracted.statistics = std::exchange(statistics_, {});
  const auto first_remaining = dimensions_.upper_bound(last_launch);
  extracted.dimensions.assign(dimensions_.begin(), first_remaining);
  dimensions_.erase(dimensions_.begin(), first_remaining);
  return extracted;
}

packet_batch packet_buffer::extract_resident(u64 last_launch) {
  packet_batch extracted = std::exchange(batch_, {});
  packet_statistics extracted_statistics = resident_statistics_;
  if (newest_launch_ > last_launch || !deferred_batches_.empty()) {
    const packet_batch new_packets = std::exchange(extracted, {});
    extracted_statistics = {};
    const auto extract_packet = [&](const packet& source, const body_chunk& chunk) {
      extracted.append(source, chunk);
      extracted_statistics.add(get_packet_statistics(source));
    };
    for (; !deferred_batches_.empty() && deferred_batches_.begin()->first <= last_launch;
         deferred_batches_.erase(deferred_batches_.begin())) {
      deferred_batches_.begin()->second.for_each_packet(extract_packet);
    }
    new_packets.for_each_packet([&](const packet& source, const body_chunk& chunk) {
      source.launch <= last_launch ? extract_packet(source, chunk)
                                   : deferred_batches_[source.launch].append(source, chunk);
    });
  }
  earliest_launch_ = deferred_batches_.empty() ? ~u64{0} : deferred_batches_.begin()->first;
  extracted.statistics.records = extracted_statistics.record_count;
  resident_statistics_ = {
      resident_statistics_.record_count - extracted_statistics.record_count,
      resident_statistics_.keyed_record_count - extracted_statistics.keyed_record_count,
      resident_statistics_.memory_bytes - extracted_statistics.memory_bytes};
  budget_->used_bytes -= extracted_statistics.memory_bytes;
  return extracted;
}

packet_batch packet_buffer::extract_spilled(u64 last_launch) {
  packet_batch extracted;
  if (earliest_launch_ > last_launch) return extracted;
  spill_packets();
  auto [completed_run, remaining_run] = spill_run_->split_after(last_launch);
  extracted.statistics.records = completed_run.get_statistics().record_count;
  if (extracted.statistics.records != 0)
    extracted.spilled = std::make_shared<spill_run>(std::move(completed_run));
  const u64 earliest_remaining = remaining_run.get_first_launch();
  if (remaining_run.get_statistics().record_count != 0 &&
      budget_->used_bytes + remaining_run.get_statistics().memory_bytes >
          budget_->limit_bytes / 2) {
    spill_run_ = std::move(remaining_run);
  } else {
    batch_ = remaining_run.load_all(1);
    resident_statistics_ = remaining_run.get_statistics();
    budget_->used_bytes += resident_statistics_.memory_bytes;
    spill_run_.reset();
  }
  earliest_launch_ = earliest_remaining;
  return extracted;
}

packet_batch packet_buffer::copy_newest_packets(u64 after_launch, u64 max_packet_count,
                                                u64 max_record_count) const {
  packet_batch newest;
  const auto needs_more = [&] {
    return max_packet_count != 0 && newest.statistics.records < max_record_count;
  };
  const auto copy_from_batch = [&](const packet_batch& batch) {
    append_range(newest.chunks, batch.chunks);
    for (auto iterator = batch.packets.rbegin(); iterator != batch.packets.rend() && needs_more();
         ++iterator) {
      --max_packet_count;
      if (iterator->launch <= after_launch) continue;
      newest.packets.push_back(*iterator);
      newest.statistics.records += count_records_in(*iterator);
    }
  };
  copy_from_batch(batch_);
  if (spill_run_ && needs_more()) copy_from_batch(spill_run_->load_last_segment());
  for (auto iterator = deferred_batches_.rbegin();
       iterator != deferred_batches_.rend() && needs_more(); ++iterator) {
    copy_from_batch(iterator->second);
  }
  std::ranges::reverse(newest.packets);
  return newest;
}

}  // namespace gridlog::detail
