#include "common/sim/device/module.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "common/sim/device/machine.hpp"
#include "common/sim/device/names.hpp"

namespace hostside::sim {

std::shared_ptr<Module> load_module(Context& context, std::shared_ptr<const exec::Program> program,
                                    Library* library) {
  const int capability = context.properties->compute_capability();
  if (program->target() > capability) {
    fail(library != nullptr ? CUDA_ERROR_NO_BINARY_FOR_GPU : CUDA_ERROR_INVALID_PTX,
         fmt::format("the code is for sm_{}, and the device is sm_{}", program->target(),
                     capability));
  }

  auto module = std::make_shared<Module>(Module{.context = &context,
                                                .origin = this_thread().origin,
                                                .of_library = library != nullptr,
                                                .program = std::move(program)});
  std::vector<std::shared_ptr<Allocation>> fresh;
  for (const exec::Variable& variable : module->program->variables()) {
    const bool shared = variable.managed && library != nullptr;
    if (shared && machine().memory.find(library->managed_variables[variable.name])) {
      fresh.emplace_back();
      module->variable_addresses.push_back(library->managed_variables[variable.name]);
      continue;
    }
    fresh.push_back(allocate({.kind = variable.managed ? MemoryKind::managed : MemoryKind::device,
                              .size = std::max<std::size_t>(variable.size, 1),
                              .context = &context,
                              .variable = variable.name,
                              .constant = variable.constant}));
    if (shared) library->managed_variables[variable.name] = fresh.back()->device_address;
    module->variable_addresses.push_back(fresh.back()->device_address);
  }
  for (std::size_t i = 0; i < fresh.size(); ++i) {
    if (!fresh[i]) continue;
    module->program->initialise(i, module->variable_addresses,
                                {fresh[i]->bytes, module->program->variables()[i].size});
  }
  machine().modules.add(module);
  return module;
}

void unload_module(Module& module) {
  for (const std::uint64_t address : module.variable_addresses) {
    const auto allocation = machine().memory.find(address);
    if (allocation && allocation->context == module.context) free_now(*allocation);
  }
  for (const auto& [name, function] : module.functions)
    machine().functions.remove(function->handle);
  machine().modules.remove(module.handle);
}

Module& module_in(Library& library, Context& context) {
  if (!library.modules.contains(&context) && machine().lazy_loading) {
    const auto kept = machine().libraries.get(library.handle);
    wait_before_loading(context);
    // Another thread may have unloaded it meanwhile.
    std::ignore = machine().libraries.get(kept->handle);
  }
  if (!library.modules.contains(&context)) {
    library.modules[&context] = load_module(context, library.program, &library);
  }
  return *library.modules[&context];
}

const exec::Kernel& find_kernel(const exec::Program& program, const char* name) {
  require(name != nullptr && *name != '\0', "the kernel's name is null or empty");
  const auto kernels = program.kernels();
  const auto found = std::ranges::find(kernels, name, &exec::Kernel::name);
  if (found != kernels.end()) return *found;

  const auto mangled = std::ranges::find_if(kernels, [&](const exec::Kernel& kernel) {
    return readable_name(kernel.name) == readable_name(name);
  });
  fail(CUDA_ERROR_NOT_FOUND,
       fmt::format("the module has no kernel named `{}`{}", name,
                   mangled == kernels.end() ? "" : ", but has `" + mangled->name + "`"));
}

std::size_t find_variable(const exec::Program& program, const char* name) {
  require(name != nullptr, "the variable's name is null");
  const auto variables = program.variables();
  const auto found = std::ranges::find(variables, name, &exec::Variable::name);
  if (found == variables.end()) {
    require(std::ranges::count(program.kernels(), name, &exec::Kernel::name) == 0,
            "that is the name of a kernel, not of a variable");
    fail(CUDA_ERROR_NOT_FOUND, fmt::format("the module has no variable named `{}`", name));
  }
  return static_cast<std::size_t>(found - variables.begin());
}

Function fresh_function(Module& module, const exec::Kernel& kernel) {
  const auto shared = static_cast<std::size_t>(
      (*module.context->properties)[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK]);
  return {.context = module.context,
          .module = &module,
          .kernel = &kernel,
          .loaded = !machine().lazy_loading,
          .max_dynamic_shared_bytes = shared - std::min(shared, kernel.static_shared_bytes)};
}

void set_attribute(Function& function, CUfunction_attribute attribute, int value) {
  if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
    require(value >= -1 && value <= 100, "the carveout must be a percentage from 0 to 100, or -1");
    function.preferred_carveout = value;
    return;
  }
  require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          "of a kernel's attributes, only the dynamic shared memory and the carveout can be set");
  const int most =
      (*function.context->properties)[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] -
      static_cast<int>(function.kernel->static_shared_bytes);
  if (value < 0 || value > most) {
    fail(CUDA_ERROR_INVALID_VALUE, fmt::format("it asks for {} bytes of dynamic shared memory, and "
                                               "a block of this kernel can have at most {}",
                                               value, most));
  }
  function.max_dynamic_shared_bytes = static_cast<std::size_t>(value);
}

std::shared_ptr<Function> function_of(Module& module, const char* name) {
  const exec::Kernel& kernel = find_kernel(*module.program, name);
  auto& function = module.functions[kernel.name];
  if (!function) {
    function = std::make_shared<Function>(fresh_function(module, kernel));
    machine().functions.add(function);
  }
  return function;
}

namespace {

std::shared_ptr<Function> function_in(LibraryKernel& kernel, Context& context) {
  Module& module = module_in(*kernel.library, context);
  if (const auto known = module.functions.find(kernel.name); known != module.functions.end()) {
    return known->second;
  }
  auto function = function_of(module, kernel.name.c_str());
  for (const auto& [attribute, value] : kernel.attributes[context.device]) {
    set_attribute(*function, attribute, value);
  }
  return function;
}

}  // namespace

std::shared_ptr<Function> load_function(CUfunction handle, Context& context) {
  const auto kernel = machine().kernels.find(reinterpret_cast<CUkernel>(handle));
  auto function = kernel ? function_in(*kernel, context) : machine().functions.get(handle);
  if (function->loaded) return function;
  wait_before_loading(*function->context);
  function->loaded = true;
  tell_expense(Expense::load_kernel);
  // Another thread may have unloaded it meanwhile.
  return machine().functions.get(function->handle);
}

void reserve_for(KernelWork& work, Context& context) {
  const exec::Kernel& kernel = *work.launch->kernel;
  std::size_t& stack = usable(context).limits.at(CU_LIMIT_STACK_SIZE);
  bool adds = kernel.local_bytes > stack;
  if (adds) stack = (kernel.local_bytes + 15) / 16 * 16;
  if (kernel.prints) adds |= context.limits_in_use.insert(CU_LIMIT_PRINTF_FIFO_SIZE).second;
  if (kernel.uses_heap) adds |= context.limits_in_use.insert(CU_LIMIT_MALLOC_HEAP_SIZE).second;
  if (work.launch->stack_bytes != stack) {
    auto launch = std::make_shared<exec::Launch>(*work.launch);
    launch->stack_bytes = stack;
    work.launch = std::move(launch);
  }
  if (!adds) return;
  machine().engine.wait_for(context.pending_work(), WaitCause::first_launch);
  usable(context);
}

void wait_before_loading(Context& context) {
  // Not a synchronisation that a program may rely on, so the host learns nothing from it.
  machine().engine.wait_for(context.pending_work(), WaitCause::lazy_load);
  usable(context);
}

void wait_if_loading_eagerly() {
  if (machine().lazy_loading) return;
  std::vector<TaskPtr> work;
  for (Context& context : machine().contexts) {
    if (context.active) std::ranges::copy(context.pending_work(), std::back_inserter(work));
  }
  if (work.empty()) return;
  machine().engine.wait_for(work, WaitCause::eager_load);
}

}  // namespace hostside::sim
