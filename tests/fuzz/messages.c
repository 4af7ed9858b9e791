/* What other programs send: requests to the helper, and the messages of the control channel. */
#include "app/control/message.h"
#include "helper/request.h"
#include "tests/fuzz/fuzz.h"

enum { CPU_COUNT = 4 };

/* Whatever passes is within the limits that the manual promises. */
static void check_open(const KyHelperRequest *request)
{
    const KyEventRequest wanted = ky_request_events(request);
    const KyHelperRequest again = ky_helper_open_request(&wanted);
    FUZZ_CHECK(memcmp(&again, request, sizeof again) == 0);
    FUZZ_CHECK(wanted.frequency_hz <= 20000 && wanted.buffer_bytes <= (256 << 20) / CPU_COUNT);
    FUZZ_CHECK(wanted.stacks <= KY_STACKS_NONE && !wanted.profiles[KY_PROFILE_HEAP]);
}

static bool run_helper(const char *data, size_t bytes)
{
    KyHelperRequest request = {0};
    memcpy(&request, data, KY_MIN(bytes, sizeof request));
    bool is_taken = false;
    for (KyHelperStage stage = KY_STAGE_LINE; stage <= KY_STAGE_OPEN_CHANNEL; stage++) {
        KyError error = {0};
        if (!fuzz_outcome(ky_request_check(&request, bytes, stage, CPU_COUNT, &error), &error))
            continue;
        FUZZ_CHECK(bytes == sizeof request && request.pid <= KY_HELPER_MAX_PID);
        FUZZ_CHECK((stage == KY_STAGE_LINE) == (request.verb == KY_HELPER_CONNECT));
        if (request.verb == KY_HELPER_OPEN)
            check_open(&request);
        is_taken = true;
    }
    return is_taken;
}

static void make_requests(void)
{
    for (uint32_t verb = 0; verb < KY_HELPER_VERB_COUNT; verb++)
        fuzz_seed(&(KyHelperRequest){KY_HELPER_PROTOCOL, .verb = verb}, sizeof(KyHelperRequest));
}

FUZZ_TARGET(helper, run_helper, 48, .round_count = 1000, .make_seeds = make_requests);

static bool read_words(const KyStrings *words)
{
    KyRequest request;
    KyError error = {0};
    if (fuzz_outcome(ky_message_read_request(words, &request, &error), &error))
        return true;
    KyWords in = {.words = words};
    if (!ky_message_read_outcome(&in, &error))
        return false;
    KyWords again = in;
    KyControlStatus status;
    KySaved saved;
    const bool is_status = ky_message_read_status(&in, &status, &error);
    const bool is_saved = ky_message_read_saved(&again, &saved, &error);
    if (is_status)
        ky_control_status_clear(&status);
    if (is_saved)
        ky_saved_clear(&saved);
    return is_status || is_saved;
}

static bool run_control(const char *data, size_t bytes)
{
    size_t body_bytes;
    KyError error = {0};
    if (bytes < KY_MESSAGE_HEADER_BYTES ||
        !fuzz_outcome(ky_message_parse_header(data, &body_bytes, &error), &error))
        return false;
    FUZZ_CHECK(body_bytes <= KY_MESSAGE_MAX_BODY_BYTES);
    KyStrings words = {0};
    const bool is_parsed = ky_message_parse_body(data + KY_MESSAGE_HEADER_BYTES,
                                                 bytes - KY_MESSAGE_HEADER_BYTES, &words, &error);
    const bool is_taken = fuzz_outcome(is_parsed, &error) && read_words(&words);
    ky_strings_clear(&words);
    return is_taken;
}

static void seed_message(KyStrings *words)
{
    KyText bytes = {0};
    ky_message_pack(words, &bytes);
    fuzz_seed(bytes.items, bytes.count);
    ky_text_clear(&bytes);
    ky_strings_clear(words);
}

static void make_messages(void)
{
    KyStrings words = {0};
    for (KyVerb verb = KY_VERB_STATUS; verb <= KY_VERB_CANCEL; verb++) {
        ky_message_add_request(&words, &(KyRequest){verb, "text", {.path = "/a.etl"}});
        seed_message(&words);
    }
    ky_message_add_status(&words, &(KyControlStatus){.name = "name"});
    seed_message(&words);
    ky_message_add_saved(&words, &(KySaved){0});
    seed_message(&words);
    ky_message_add_failure(&words, &(KyError){KY_ERROR_DENIED, "no"});
    seed_message(&words);
}

FUZZ_TARGET(control, run_control, 512, .round_count = 500, .make_seeds = make_messages);
