#include "analysis/findings/rule.h"

const KyRule ky_work_rules[] = {NULL};
