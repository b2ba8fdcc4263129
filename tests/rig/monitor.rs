//! A monitor for a machine that has none: a library that the display tests preload into the real
//! program. No headless X server blocks a swap, so this does.
//!
//! The program finds every GL function through `dlsym`, so replacing that one function is enough.
//! It shares no code with the simulator, which it is there to check. Its settings are variables:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `RIG_HZ` | The refresh rate |
//! | `RIG_TRACE` | A file for each frame's draw time, display time, swap interval and green |
//! | `RIG_ROWS` | Rows, counted from the bottom. Each frame's first 640 reds in them go to the file `rows` |
//! | `RIG_QUEUE` | Frames that may wait for the screen before the program is blocked |
//! | `RIG_JITTER_MS` | A blocked call returns up to this late |
//! | `RIG_BLOCK_IN` | `clear` or `query`: block in the next such call, and not in the swap |
//! | `RIG_BLANK`, `RIG_LAPSE` | `FROM,TO` in seconds: the screen is off, or vsync is ignored |
//! | `RIG_FORCED_INTERVAL` | The swap interval, whatever the program asks for |
//! | `RIG_PRESENTS` | A datagram socket, which is sent each swap's display time |
//! | `RIG_WITHOUT` | A GL function that the driver lacks |
//! | `RIG_WITHOUT_LIBRARY` | A library that cannot be opened, by any path |
//! | `RIG_LOSE_CONTEXT_AT` | The EGL swap that reports a lost context |

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_int, c_ulong, c_void};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::mem::transmute_copy;
use std::os::unix::net::UnixDatagram;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::Duration;

type Pointer = *const c_void;

unsafe extern "C" {
    fn dlvsym(library: Pointer, name: *const c_char, version: *const c_char) -> Pointer;
    fn clock_gettime(clock: c_int, seconds_and_nanos: *mut [i64; 2]) -> c_int;
}

const RTLD_NEXT: Pointer = usize::MAX as Pointer;
const CLOCK_MONOTONIC: c_int = 1;
const GL_RED: u32 = 0x1903;
const GL_UNSIGNED_BYTE: u32 = 0x1401;
const EGL_CONTEXT_LOST: c_int = 0x300e;

/// Times are in seconds, and refresh `n` is at `n / RIG_HZ`.
#[derive(Default)]
struct Monitor {
    interval: f64,
    /// When each swap so far reaches the screen.
    shown: Vec<f64>,
    drawn: Option<(f64, f32)>,
    egl_swaps: f64,
}

static MONITOR: LazyLock<Mutex<Monitor>> = LazyLock::new(Mutex::default);
static ORIGINALS: Mutex<BTreeMap<CString, usize>> = Mutex::new(BTreeMap::new());
static TRACE: LazyLock<File> =
    LazyLock::new(|| File::create(std::env::var_os("RIG_TRACE").unwrap()).unwrap());

fn monitor() -> MutexGuard<'static, Monitor> {
    MONITOR.lock().unwrap()
}

fn setting(name: &str) -> Option<f64> {
    Some(std::env::var(name).ok()?.parse().unwrap())
}

fn blocks_in(call: &str) -> bool {
    std::env::var("RIG_BLOCK_IN").as_deref().unwrap_or("swap") == call
}

/// Whether the present lies in the span that `name` gives, counted from the first swap.
fn is_during(name: &str, monitor: &Monitor) -> bool {
    let (Ok(span), Some(first)) = (std::env::var(name), monitor.shown.first()) else {
        return false;
    };
    let (from, to) = span.split_once(',').unwrap();
    (from.parse().unwrap()..to.parse().unwrap()).contains(&(now() - first))
}

fn now() -> f64 {
    let mut time = [0; 2];
    // SAFETY: this is the layout of a timespec on 64-bit Linux.
    unsafe { clock_gettime(CLOCK_MONOTONIC, &mut time) };
    time[0] as f64 + time[1] as f64 / 1e9
}

/// The function that `name` stands in for, as the function pointer type `F`.
fn original<F>(name: &CStr) -> F {
    // SAFETY: each caller names the type of the function that it replaces.
    unsafe { transmute_copy(&ORIGINALS.lock().unwrap()[name]) }
}

/// # Safety
///
/// As for the C library's `dlsym`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dlsym(library: Pointer, name: *const c_char) -> Pointer {
    // SAFETY: the symbol is the real `dlsym`, and gets the caller's arguments.
    unsafe {
        let real: extern "C" fn(Pointer, *const c_char) -> Pointer =
            transmute_copy(&dlvsym(RTLD_NEXT, c"dlsym".as_ptr(), c"GLIBC_2.34".as_ptr()));
        replace(CStr::from_ptr(name), real(library, name))
    }
}

/// # Safety
///
/// As for the C library's `dlopen`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dlopen(path: *const c_char, flags: c_int) -> Pointer {
    // SAFETY: the symbol is the real `dlopen`, and a path that is not null is a C string.
    unsafe {
        let real: extern "C" fn(*const c_char, c_int) -> Pointer =
            transmute_copy(&dlvsym(RTLD_NEXT, c"dlopen".as_ptr(), c"GLIBC_2.34".as_ptr()));
        let name = if path.is_null() { "".into() } else { CStr::from_ptr(path).to_string_lossy() };
        if std::env::var("RIG_WITHOUT_LIBRARY").is_ok_and(|it| name.contains(&it)) {
            return real(CString::new(format!("/missing/{name}")).unwrap().as_ptr(), flags);
        }
        real(path, flags)
    }
}

extern "C" fn get_proc_address(name: *const c_char) -> Pointer {
    let found = original::<extern "C" fn(*const c_char) -> Pointer>(c"glXGetProcAddress")(name);
    // SAFETY: GLX requires the name to be a C string.
    replace(unsafe { CStr::from_ptr(name) }, found)
}

fn replace(name: &CStr, found: Pointer) -> Pointer {
    let ours = match name.to_bytes() {
        _ if found.is_null() => return found,
        name if std::env::var("RIG_WITHOUT").is_ok_and(|it| it.as_bytes() == name) => {
            std::ptr::null()
        }
        b"glXGetProcAddress" => get_proc_address as Pointer,
        b"glXGetProcAddressARB" => return replace(c"glXGetProcAddress", found),
        b"glXQueryExtensionsString" => extensions as Pointer,
        b"glXSwapIntervalEXT" => set_interval as Pointer,
        b"glXSwapIntervalMESA" => set_interval_mesa as Pointer,
        b"glXSwapBuffers" => swap as Pointer,
        b"glClearColor" => clear_colour as Pointer,
        b"glClear" => clear as Pointer,
        b"glGetQueryObjectuiv" => read_query as Pointer,
        b"eglSwapBuffers" => egl_swap as Pointer,
        b"eglGetError" => egl_error as Pointer,
        _ => return found,
    };
    ORIGINALS.lock().unwrap().entry(name.into()).or_insert(found as usize);
    ours
}

extern "C" fn extensions(display: Pointer, screen: c_int) -> *const c_char {
    let real: extern "C" fn(Pointer, c_int) -> *const c_char =
        original(c"glXQueryExtensionsString");
    // SAFETY: GLX returns a static C string.
    let mut names = unsafe { CStr::from_ptr(real(display, screen)) }.to_bytes().to_vec();
    // SDL uses only what the server lists, and Xvfb lists no way to set the interval.
    names.extend(b" GLX_MESA_swap_control");
    CString::new(names).unwrap().into_raw()
}

extern "C" fn set_interval(_: Pointer, _: c_ulong, interval: c_int) {
    monitor().interval = interval.into();
}

extern "C" fn set_interval_mesa(interval: c_int) -> c_int {
    monitor().interval = interval.into();
    0
}

extern "C" fn clear_colour(red: f32, green: f32, blue: f32, alpha: f32) {
    monitor().drawn.get_or_insert((now(), green));
    original::<extern "C" fn(f32, f32, f32, f32)>(c"glClearColor")(red, green, blue, alpha);
}

extern "C" fn clear(mask: u32) {
    if blocks_in("clear") {
        block_until_a_buffer_is_free();
    }
    original::<extern "C" fn(u32)>(c"glClear")(mask);
}

/// A threaded driver only queues calls, until one needs an answer.
extern "C" fn read_query(query: u32, name: u32, value: *mut u32) {
    if blocks_in("query") {
        block_until_a_buffer_is_free();
    }
    original::<extern "C" fn(u32, u32, *mut u32)>(c"glGetQueryObjectuiv")(query, name, value);
}

extern "C" fn swap(display: Pointer, drawable: c_ulong) {
    keep_rows();
    original::<extern "C" fn(Pointer, c_ulong)>(c"glXSwapBuffers")(display, drawable);
    block_until_a_buffer_is_free();
    let (mut monitor, hz) = (monitor(), setting("RIG_HZ").unwrap());
    let interval = match is_during("RIG_LAPSE", &monitor) {
        true => 0.0,
        false => setting("RIG_FORCED_INTERVAL").unwrap_or(monitor.interval),
    };
    let in_turn = monitor.shown.last().map_or(0.0, |previous| (previous * hz).round() + interval);
    // With the screen off, Xorg completes swaps from a timer of its own, once a second.
    let shown = match interval {
        0.0 => now(),
        _ if is_during("RIG_BLANK", &monitor) => now().floor() + 1.0,
        _ => (now() * hz).ceil().max(in_turn) / hz,
    };
    monitor.shown.push(shown);
    // In a lapse a real server gives the refresh before the swap, which is as good as no time.
    if let Some(socket) = std::env::var_os("RIG_PRESENTS")
        && !is_during("RIG_LAPSE", &monitor)
    {
        UnixDatagram::unbound().unwrap().send_to(&shown.to_ne_bytes(), socket).unwrap();
    }
    if let Some((drawn, green)) = monitor.drawn.take() {
        let line = format!("{drawn} {shown} {interval} {green}\n");
        (&*TRACE).write_all(line.as_bytes()).unwrap();
    }
    drop(monitor);
    if blocks_in("swap") {
        block_until_a_buffer_is_free();
    }
}

fn keep_rows() {
    static ROWS: LazyLock<File> = LazyLock::new(|| File::create("rows").unwrap());
    let Ok(rows) = std::env::var("RIG_ROWS") else { return };
    // SAFETY: this is the type of glReadPixels.
    let read: extern "C" fn(c_int, c_int, c_int, c_int, u32, u32, *mut u8) =
        unsafe { transmute_copy(&get_proc_address(c"glReadPixels".as_ptr())) };
    for row in rows.split(',') {
        let mut reds = [0; 640];
        read(0, row.parse().unwrap(), 640, 1, GL_RED, GL_UNSIGNED_BYTE, reds.as_mut_ptr());
        (&*ROWS).write_all(&reds).unwrap();
    }
}

fn block_until_a_buffer_is_free() {
    let queue = setting("RIG_QUEUE").unwrap_or(1.0) as usize;
    let free_at = monitor().shown.iter().nth_back(queue - 1).copied().unwrap_or(0.0);
    if free_at > now() {
        let mut hasher = DefaultHasher::new();
        free_at.to_bits().hash(&mut hasher);
        let late = hasher.finish() as f64 / u64::MAX as f64
            * setting("RIG_JITTER_MS").unwrap_or(0.0)
            / 1e3;
        std::thread::sleep(Duration::from_secs_f64((free_at + late - now()).max(0.0)));
    }
}

fn is_context_lost() -> bool {
    setting("RIG_LOSE_CONTEXT_AT").is_some_and(|swap| monitor().egl_swaps >= swap)
}

extern "C" fn egl_swap(display: Pointer, surface: Pointer) -> u32 {
    monitor().egl_swaps += 1.0;
    let real: extern "C" fn(Pointer, Pointer) -> u32 = original(c"eglSwapBuffers");
    if is_context_lost() { 0 } else { real(display, surface) }
}

extern "C" fn egl_error() -> c_int {
    if is_context_lost() {
        EGL_CONTEXT_LOST
    } else {
        original::<extern "C" fn() -> c_int>(c"eglGetError")()
    }
}
