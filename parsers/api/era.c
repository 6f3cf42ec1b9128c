#include "parsers/api/era.h"

/* So many periods are over ten years. */
#define SMALLEST_GAP 9

Era era_of(const TimeCensus *census)
{
    Era best = {0}, stretch = {0};
    int64_t most = 0, count = 0, total = 0;

    for (int period = 0; period < ERA_PERIODS; period++) {
        if (census->counts[period] == 0)
            continue;
        if (count == 0 || period - stretch.last > SMALLEST_GAP) {
            stretch.first = period;
            count = 0;
        }
        stretch.last = period;
        count += census->counts[period];
        total += census->counts[period];
        /* Of two stretches as full, the later wins, since a lost stamp is mostly 0. */
        if (count >= most) {
            best = stretch;
            most = count;
        }
    }
    best.is_bounded = most < total;
    return best;
}
