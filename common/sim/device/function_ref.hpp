#pragma once

namespace hostside::sim {

template <typename Signature>
class FunctionRef;

/// A lambda, by reference. std::function would allocate on every call, and slow the build.
template <typename Result, typename... Parameters>
class FunctionRef<Result(Parameters...)> {
 public:
  template <typename Lambda>
  FunctionRef(const Lambda& lambda) : lambda_(&lambda), run_(run<Lambda>) {}

  Result operator()(Parameters... arguments) const { return run_(lambda_, arguments...); }

 private:
  template <typename Lambda>
  static Result run(const void* lambda, Parameters... arguments) {
    return static_cast<Result>((*static_cast<const Lambda*>(lambda))(arguments...));
  }

  const void* lambda_;
  Result (*run_)(const void*, Parameters...);
};

}  // namespace hostside::sim
