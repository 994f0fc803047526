/* Former names, until their last callers are renamed. */
#pragma once

#define EVICTION_UNSAID EVICTION_UNSET
#define EvictionWish EvictionAnnotation
#define needs_add_tolerations(needs, symbols, list)                                                \
    ((needs)->tolerations = tolerations_from_json(symbols, list))
#define table_place table_slot
#define favours_slips favours_typos
#define memory_take memory_alloc
#define moment_parse human_time_parse
#define moment_parse_span human_duration_parse
#define moment_format_span human_duration_format
#define AdviceBook Recommender
#define ContainerAdvice ContainerUsage
#define advice_load recommender_load
#define advice_free recommender_free
#define advice_find recommender_find
#define advice_floor recommendation_floor
#define Sizer SizingInputs
#define sizer_load sizing_inputs_load
#define sizer_free sizing_inputs_free
#define keying workload_key
#define keying_parse workload_key_parse
#define rooms_are_known capacity_is_known
#define classes_need_containers pod_classes_need_containers
#define classes_lack_containers pod_classes_lack_containers
#define declared_refresh declared_requests_refresh
#define replacements_record replacement_requests_record
