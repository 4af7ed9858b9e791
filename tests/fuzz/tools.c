/* Command lines of wpr, xperf and logman. They are translated, and never carried out. */
#include "tests/fuzz/fuzz.h"
#include "tests/tools/outcome.h"

static bool run(const char *data, size_t bytes)
{
    /* Some flags read a file, which must not be outside the scratch folder. */
    if (bytes == 0 || strstr(data, "..") || strstr(data, "/dev") || strstr(data, "/proc"))
        return false;
    Outcome outcome = outcome_of(data, bytes % 2 ? 5000 : 0);
    const bool is_taken = !ky_has_prefix(ky_text_string(&outcome.request), "error: ");
    outcome_clear(&outcome);
    return is_taken;
}

FUZZ_TARGET(
    tools, run, 512, .is_text = true, .round_count = 400,
    .texts = FUZZ_LIST(
        "wpr -start CPU.light -start FileIO -filemode -recordtempto t -instancename a",
        "wpr -stop a.etl \"a note\" -skipPdbGen -compress", "wpr -marker here -flush",
        "wpr -merge a.etl b.etl c.etl", "wpr -setprofint 5000", "wpr -status collectors -details",
        "wpr -boottrace -addboot GeneralProfile", "wpr -profiledetails CPU+Heap",
        ("xperf -on PROC_THREAD+LOADER+PROFILE+0x10 -stackwalk Profile+CSwitch -BufferSize 64 "
         "-MinBuffers 2 -MaxBuffers 9 -MaxFile 10 -FileMode Circular -f k.etl -SetProfInt 1221"),
        "xperf -start s -on Some-Provider:0x1:5:'stack'+Other -f s.etl -stop s -d m.etl",
        ("xperf -i a.etl -o a.txt -symbols -a profile -detail -range 1 2000 -a stack -butterfly 5 "
         "-process make -pid 4 -event Profile -a dumper -provider x"),
        "xperf -providers KF", "xperf -m mark", "xperf -merge a.etl b.etl -compress",
        ("logman create counter a -c \\Memory\\* \\Processor(*)\\* -si 00:01:30 -f bincirc -max 9 "
         "-v mmddhhmm -o C:\\logs\\a -b 1/2/2027 9:00:00AM -e 1/3/2027 17:00 -r -cnf 1:00 -sc 5"),
        "logman create trace t -p Some-Provider 0x10 win:Warning -bs 64 -nb 2 9 -ft 1 -ets",
        "logman create trace k -p \"Windows Kernel Trace\" (process,thread) -mode Circular -rf 10",
        "logman create alert b -th \\Memory\\Pages/sec>5 -el -tn task -targ x -rdcs a",
        "logman update a --v --r -f csv -ow", "logman import a -xml a.xml", "logman query -n a"));
