add_library(hostside_host_watch STATIC
  compiler_hooks.cpp grader_atomics.cpp library_hooks.cpp thread_hooks.cpp)
target_include_directories(hostside_host_watch PRIVATE "${PROJECT_SOURCE_DIR}")
# Not hostside_options: a sanitizer must not instrument the hooks that stand in for one.
# A hook's frame must last through its final call, which reads the call stack from there.
target_compile_options(hostside_host_watch PRIVATE -O1 -Wall -Wextra -fno-omit-frame-pointer
  -fno-optimize-sibling-calls -fvisibility=hidden "$<$<BOOL:${HOSTSIDE_WARNINGS_AS_ERRORS}>:-Werror>")

# What a program is compiled and linked with for the simulator to see its loads and stores.
set(HOSTSIDE_HOST_WATCH_FLAGS
    -fsanitize=thread --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0
    -U__SANITIZE_THREAD__ -Wno-tsan -fno-omit-frame-pointer -U_FORTIFY_SOURCE
    CACHE INTERNAL "")
set(wrapped
    pthread_create pthread_join pthread_detach pthread_once pthread_barrier_wait
    pthread_spin_lock pthread_spin_trylock pthread_spin_unlock
    pthread_mutex_unlock pthread_rwlock_unlock sem_trywait sem_post
    __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort __cxa_end_catch
    _ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE
    _ZNSt6thread4joinEv _ZNSt6thread6detachEv
    _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE
    _ZSt25notify_all_at_thread_exitRSt18condition_variableSt11unique_lockISt5mutexE
    _ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv _ZNSt10_Sp_lockerD1Ev
    _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv)
foreach(form "" try timed clock)
  list(APPEND wrapped pthread_mutex_${form}lock pthread_rwlock_${form}rdlock
       pthread_rwlock_${form}wrlock)
endforeach()
foreach(form "" timed clock)
  list(APPEND wrapped pthread_cond_${form}wait sem_${form}wait)
endforeach()

# For code whose own accesses are not checked, but whose threads run code that is.
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=" OUTPUT_VARIABLE thread_flags)
add_library(hostside_thread_order INTERFACE)
target_link_libraries(hostside_thread_order INTERFACE hostside_host_watch)
target_link_options(hostside_thread_order INTERFACE ${thread_flags})
target_compile_options(hostside_thread_order INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-inline-atomics>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-inline-atomics>")

list(APPEND wrapped memcpy memmove memset memcmp free
    strcpy fread fwrite read write _ZNSi4readEPcl _ZNSo5writeEPKcl
    _ZdlPv _ZdlPvm _ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t
    _ZdaPv _ZdaPvm _ZdaPvSt11align_val_t _ZdaPvmSt11align_val_t)
list(TRANSFORM wrapped PREPEND "-Wl,--wrap=")
set(HOSTSIDE_HOST_WATCH_LINK_FLAGS ${wrapped} CACHE INTERNAL "")
