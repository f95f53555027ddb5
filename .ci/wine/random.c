// The one function of bcryptprimitives.dll that Rust calls.

__declspec(dllimport) unsigned char SystemFunction036(void *buffer, unsigned long length);

int ProcessPrng(void *buffer, unsigned long long length) {
    return SystemFunction036(buffer, (unsigned long)length);
}
