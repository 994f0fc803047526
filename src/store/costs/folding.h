/* Makes a day's ledger small enough to keep for ever. Small amounts lose their names, and no amount
 * is lost. docs/guide/costs.md gives the rule. */
#pragma once

#include "base/json.h"
#include "store/costs/ledger.h"

/* Returns cost_totals.amounts, which the caller owns. It clears `has_all_labels` if it leaves out a
 * label's key. */
json_t *folding_apply(Ledger *ledger, bool *has_all_labels);
