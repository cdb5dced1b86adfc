#pragma once

// Compiles a function for each vector width, and picks one for the CPU when its file loads.
#if defined(__x86_64__) && !defined(__clang__)
#define MAITRE_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define MAITRE_VECTORISED
#endif
