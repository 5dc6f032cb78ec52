<library path="lagging_hardware">
  <class type="LaggingHardware" base_class_type="hardware_interface::SystemInterface"/>
</library>
