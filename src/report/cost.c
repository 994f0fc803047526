#include "report/cost.h"

/* The index of the first price that reaches to a pass or beyond. */
static size_t first_price_from(Prices prices, size_t pass) {
    size_t low = 0, high = prices.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (prices.items[middle].range.end <= pass)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Cost cost_of_nodes(const Period *period, Prices prices, PassRange range, double nodes) {
    Cost cost = {0};
    for (size_t i = first_price_from(prices, range.first);
         i < prices.count && prices.items[i].range.first < range.end; i++) {
        const Price *price = &prices.items[i];
        double seconds =
            nodes * (double)period_seconds(period, period_overlap(range, price->range));
        cost.amount += price->hourly * seconds / 3600;
        cost.priced_seconds += seconds;
    }
    cost.unpriced_seconds = nodes * (double)period_seconds(period, range) - cost.priced_seconds;
    return cost;
}

void cost_tally(Tally tally, Prices prices, PassRange range, double nodes) {
    for (size_t i = first_price_from(prices, range.first);
         i < prices.count && prices.items[i].range.first < range.end; i++)
        tally_add(tally, period_overlap(range, prices.items[i].range),
                  nodes * prices.items[i].hourly);
}

void cost_add(Cost *sum, Cost part) {
    sum->amount += part.amount;
    sum->priced_seconds += part.priced_seconds;
    sum->unpriced_seconds += part.unpriced_seconds;
}

bool cost_is_unpriced(Cost cost) {
    return cost.unpriced_seconds > 0 && cost.priced_seconds <= 0;
}
