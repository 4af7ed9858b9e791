#include "analysis/findings/rule.h"

const KyRule ky_cpu_rules[] = {NULL};
