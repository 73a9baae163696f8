/* diagnosis.h - the answer of `doctor`. */
#pragma once
#include "model/diagnosis.h"
#include "render/table.h"
#include <jansson.h>

void json_put_diagnosis(json_t *answer, const struct diagnosis *diagnosis);
void diagnosis_print(const struct diagnosis *diagnosis, struct terminal *terminal);
