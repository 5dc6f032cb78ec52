// Mock hardware for ros2_control. Its joints reach each command LAG_CYCLES cycles later.
// It writes a line to COMMAND_LOG in each cycle: the monotonic time, and then each joint's command.
#include <chrono>
#include <deque>
#include <fstream>
#include <hardware_interface/system_interface.hpp>
#include <pluginlib/class_list_macros.hpp>

using namespace hardware_interface;

class LaggingHardware : public SystemInterface {
  std::deque<std::vector<double>> delayed;
  std::ofstream log{std::getenv("COMMAND_LOG")};

  CallbackReturn on_configure(const rclcpp_lifecycle::State &) override {
    std::vector<double> home;
    for (const auto &joint : info_.joints) home.push_back(get_state(joint.name + "/position"));
    delayed.assign(std::stoi(std::getenv("LAG_CYCLES")) + 1, home);
    log.precision(15);
    return CallbackReturn::SUCCESS;
  }

  return_type read(const rclcpp::Time &, const rclcpp::Duration &period) override {
    for (size_t index = 0; index < info_.joints.size(); ++index) {
      const auto &name = info_.joints[index].name;
      const double reached = delayed.front()[index], travel = reached - get_state(name + "/position");
      set_state(name + "/velocity", travel ? travel / period.seconds() : 0.0);
      set_state(name + "/position", reached);
    }
    return return_type::OK;
  }

  return_type write(const rclcpp::Time &, const rclcpp::Duration &) override {
    auto commands = delayed.back();
    log << std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    for (size_t index = 0; index < commands.size(); ++index) {
      const double command = get_command(info_.joints[index].name + "/position");
      if (command == command) commands[index] = command;  // it is NaN until a controller sets it
      log << ' ' << commands[index];
    }
    log << std::endl;
    delayed.push_back(commands);
    delayed.pop_front();
    return return_type::OK;
  }
};

PLUGINLIB_EXPORT_CLASS(LaggingHardware, hardware_interface::SystemInterface)
