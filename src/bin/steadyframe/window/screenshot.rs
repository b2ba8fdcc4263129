use std::path::Path;

use anyhow::Result;

/// Saves OpenGL's bottom-up RGBA rows as a PNG.
pub fn save(path: &Path, [width, height]: [u32; 2], rgba: &[u8]) -> Result<()> {
    let rows = rgba.chunks_exact(width as usize * 4).rev();
    let rgb: Vec<u8> =
        rows.flat_map(|row| row.chunks_exact(4)).flat_map(|pixel| &pixel[..3]).copied().collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&rgb)?;
    Ok(std::fs::write(path, file)?)
}
