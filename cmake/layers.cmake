# The directories of src/ and of device/gridlog/device/. Each includes only from those before it.
set(gridlog_layers
  base format record config store collect order render capture analysis session backend cli)
set(gridlog_device_layers wire format arguments writer)
