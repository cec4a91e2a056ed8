// A stand-in for NVRTC, built against the real nvrtc.h. It compiles kernels for the host.
#include <nvrtc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <string>

#define OK NVRTC_SUCCESS

struct _nvrtcProgram { std::string text, name, path, log; };

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *text, const char *, int, const char *const *,
                               const char *const *) {
    return *program = new _nvrtcProgram{text, "", "", ""}, OK;
}
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) { return delete *program, OK; }
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *name) { return program->name = name, OK; }

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    std::string text = program->text, &name = program->name, command = "c++ -x c++ -shared -fPIC -pthread -include " ON_HOST;
    const std::string dynamic = "extern __shared__ float dynamic[]";
    if (size_t at = text.find(dynamic); at != text.npos) text.replace(at, dynamic.size(), "float dynamic[1024]");
    text += "extern \"C\" size_t size_of(size_t index) { return parameter_size(" + name + ", index); }\n";
    text += "extern \"C\" void lowered(dim3 a, dim3 b, void **values) { launch_with(" + name + ", a, b, values); }\n";
    for (int i = 0; i < count; i++)
        if (!strncmp(options[i], "-D", 2)) command += std::string(" ") + options[i];

    auto &path = program->path = OUTPUT "/" + std::to_string(std::hash<std::string>()(text + command));
    if (!access(path.c_str(), F_OK)) return OK;
    FILE *compiler = popen((command + " - -o " + path + " 2>" + path + ".log").c_str(), "w");
    fputs(text.c_str(), compiler);
    if (!pclose(compiler)) return OK;
    FILE *log = fopen((path + ".log").c_str(), "r");
    for (int letter; (letter = fgetc(log)) != EOF;) program->log += letter;
    return fclose(log), NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) { return *size = program->log.size() + 1, OK; }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) { return strcpy(log, program->log.c_str()), OK; }
nvrtcResult nvrtcGetLoweredName(nvrtcProgram, const char *, const char **name) { return *name = "lowered", OK; }
// As for a virtual architecture: no cubin, only PTX.
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram, size_t *size) { return *size = 0, OK; }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram, char *) { return OK; }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size) { return *size = program->path.size() + 1, OK; }
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx) { return strcpy(ptx, program->path.c_str()), OK; }
nvrtcResult nvrtcGetNumSupportedArchs(int *count) { return *count = 1, OK; }
nvrtcResult nvrtcGetSupportedArchs(int *known) { return *known = 75, OK; }
