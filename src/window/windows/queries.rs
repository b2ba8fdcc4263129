//! Asks Windows about its monitors and its compositor, and judges nothing.
#![allow(unsafe_code)]

use std::mem::zeroed;
use std::ptr::null_mut;

use windows_sys::Win32::Devices::Display::{
    DISPLAYCONFIG_DEVICE_INFO_GET_SOURCE_NAME, DISPLAYCONFIG_DEVICE_INFO_HEADER,
    DISPLAYCONFIG_PATH_INFO, DISPLAYCONFIG_SOURCE_DEVICE_NAME, DisplayConfigGetDeviceInfo,
    GetDisplayConfigBufferSizes, QDC_ONLY_ACTIVE_PATHS, QueryDisplayConfig,
};
use windows_sys::Win32::Foundation::{ERROR_SUCCESS, POINT, S_OK};
use windows_sys::Win32::Graphics::Dwm::{DWM_TIMING_INFO, DwmGetCompositionTimingInfo};
use windows_sys::Win32::Graphics::Gdi::{
    GetMonitorInfoW, HMONITOR, MONITOR_DEFAULTTOPRIMARY, MONITORINFOEXW, MonitorFromPoint,
};
use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};

use crate::span::Span;
use crate::window::desktop::Output;
use crate::{Clock, Rate, SystemClock, Timestamp};

/// What the compositor says of the one monitor that it follows, without saying which.
#[derive(Debug)]
pub(super) struct Composition {
    /// The nominal one. The period that the compositor measures is noisy, and has outliers.
    pub rate: Rate,
    pub refresh: Timestamp,
}

/// Every active monitor, for a window that is on `monitor`.
pub(super) fn outputs(monitor: HMONITOR) -> Option<Vec<Output>> {
    let (ours, primary) = (monitor_name(monitor)?, monitor_name(primary_monitor())?);
    let output = |path: &DISPLAYCONFIG_PATH_INFO| {
        let (name, rate) = (source_name(path)?, path.targetInfo.refreshRate);
        let rate = Rate::from_ratio(rate.Numerator, rate.Denominator).ok();
        Some(Output { shows_window: name == ours, is_primary: name == primary, rate })
    };
    active_paths()?.iter().map(output).collect()
}

pub(super) fn composition() -> Option<Composition> {
    let (mut counter, mut per_second) = (0, 0);
    // SAFETY: the structure is plain numbers and states its size, and the others are counters.
    let (result, info) = unsafe {
        let mut info = DWM_TIMING_INFO { cbSize: size_of::<DWM_TIMING_INFO>() as u32, ..zeroed() };
        let result = DwmGetCompositionTimingInfo(0, &mut info);
        QueryPerformanceFrequency(&mut per_second);
        QueryPerformanceCounter(&mut counter);
        (result, info)
    };
    let now = SystemClock.now();
    let ahead = info.qpcVBlank.cast_signed().wrapping_sub(counter) as f64 / per_second as f64;
    let rate =
        Rate::from_ratio(info.rateRefresh.uiNumerator, info.rateRefresh.uiDenominator).ok()?;
    (result == S_OK && info.qpcVBlank != 0)
        .then(|| Composition { rate, refresh: now.shifted(Span::from_nanos(ahead * 1e9)) })
}

/// A change between the two calls fails the second, and brings a message of its own.
fn active_paths() -> Option<Vec<DISPLAYCONFIG_PATH_INFO>> {
    let (mut path_count, mut mode_count) = (0, 0);
    // SAFETY: the structures are plain numbers, and each count is that of its buffer.
    unsafe {
        GetDisplayConfigBufferSizes(QDC_ONLY_ACTIVE_PATHS, &mut path_count, &mut mode_count);
        let mut paths = vec![zeroed(); path_count as usize];
        let mut modes = vec![zeroed(); mode_count as usize];
        let result = QueryDisplayConfig(
            QDC_ONLY_ACTIVE_PATHS,
            &mut path_count,
            paths.as_mut_ptr(),
            &mut mode_count,
            modes.as_mut_ptr(),
            null_mut(),
        );
        paths.truncate(path_count as usize);
        (result == ERROR_SUCCESS).then_some(paths)
    }
}

fn primary_monitor() -> HMONITOR {
    // SAFETY: it takes only values.
    unsafe { MonitorFromPoint(POINT { x: 0, y: 0 }, MONITOR_DEFAULTTOPRIMARY) }
}

/// winit's own `native_id` panics once the monitor is unplugged.
fn monitor_name(monitor: HMONITOR) -> Option<Vec<u16>> {
    // SAFETY: the structure is plain numbers, and states its size.
    unsafe {
        let mut info: MONITORINFOEXW = zeroed();
        info.monitorInfo.cbSize = size_of::<MONITORINFOEXW>() as u32;
        (GetMonitorInfoW(monitor, (&raw mut info).cast()) != 0).then(|| up_to_zero(&info.szDevice))
    }
}

fn source_name(path: &DISPLAYCONFIG_PATH_INFO) -> Option<Vec<u16>> {
    let header = DISPLAYCONFIG_DEVICE_INFO_HEADER {
        r#type: DISPLAYCONFIG_DEVICE_INFO_GET_SOURCE_NAME,
        size: size_of::<DISPLAYCONFIG_SOURCE_DEVICE_NAME>() as u32,
        adapterId: path.sourceInfo.adapterId,
        id: path.sourceInfo.id,
    };
    let mut source = DISPLAYCONFIG_SOURCE_DEVICE_NAME { header, viewGdiDeviceName: [0; 32] };
    // SAFETY: the header states the kind and the size of the structure that it begins.
    let result = unsafe { DisplayConfigGetDeviceInfo((&raw mut source).cast()) };
    (result.cast_unsigned() == ERROR_SUCCESS).then(|| up_to_zero(&source.viewGdiDeviceName))
}

fn up_to_zero(name: &[u16]) -> Vec<u16> {
    name.iter().copied().take_while(|&unit| unit != 0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_primary_monitor_is_found_and_one_that_is_gone_is_not() {
        let found = outputs(primary_monitor()).unwrap();
        println!("{found:?}, {:?}", composition());
        assert!(found.iter().any(|output| output.shows_window && output.is_primary));
        assert!(outputs(0).is_none());
    }
}
