# mypy: disable-error-code="import-untyped,import-not-found"
"""Spectra and filters with numpy.fft, scipy.fft and scipy.signal."""

import numpy as np
import scipy.fft
import scipy.signal
from steps import rng, step

x = rng.normal(size=1 << 20)
image = rng.normal(size=(1024, 1024))
channels = rng.normal(size=(64, 48000)).astype(np.float32)


@step
def np_rfft() -> object:
    return [np.fft.irfft(np.fft.rfft(x))[:10] for _ in range(20)]


@step
def np_fft2() -> object:
    return [np.fft.fft2(image)[1] for _ in range(20)]


@step
def scipy_rfft_batch() -> object:
    return [scipy.fft.rfft(channels)[:, 1] for _ in range(40)]


@step
def scipy_dct() -> object:
    return [scipy.fft.dctn(image)[1] for _ in range(20)]


@step
def split_step() -> object:
    wave = np.exp(-(np.linspace(-10, 10, 2048) ** 2)).astype(complex)
    phase = np.exp(-0.01j * np.fft.fftfreq(2048, 0.01) ** 2)
    for _ in range(15000):
        wave = scipy.fft.ifft(phase * scipy.fft.fft(wave))
    return wave


@step
def fftconvolve() -> object:
    return [scipy.signal.fftconvolve(image, image[:63, :63])[1] for _ in range(10)]


@step
def welch() -> object:
    return [scipy.signal.welch(channels, nperseg=1024)[1] for _ in range(4)]
