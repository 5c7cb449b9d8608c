#include <gridlog/error.hpp>
#include <gridlog/recorder.hpp>
#include <utility>

#include "session/recorder_impl.hpp"

namespace gridlog {

recorder::recorder(const options& settings) : impl_(new detail::recorder_impl(settings)) {}
recorder::recorder(recorder&& other) noexcept : impl_(std::exchange(other.impl_, nullptr)) {}

recorder& recorder::operator=(recorder&& other) noexcept {
  recorder previous(std::move(other));
  std::swap(impl_, previous.impl_);
  return *this;
}

recorder::~recorder() { delete impl_; }

report recorder::dump(sink out) {
  get_impl().synchronize();
  return impl_->dump(out);
}

capture recorder::drain() {
  get_impl().synchronize();
  return impl_->drain();
}

capture recorder::snapshot() { return get_impl().snapshot(); }
bool recorder::check_failed() const { return get_impl().check_failed(); }

detail::recorder_impl& recorder::get_impl() const {
  if (impl_ == nullptr) throw error("this gridlog::recorder was moved from");
  return *impl_;
}

}  // namespace gridlog
