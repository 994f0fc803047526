#include "provider/options.h"

#include "base/text.h"

ProviderValue provider_option(const ProviderOptions *options, const char *flag) {
    ProviderValue value = {0};
    FOR_EACH (const ProviderArgument, argument, options->arguments)
        if (text_equal(argument->name, flag))
            value = argument->value;
    return value;
}
