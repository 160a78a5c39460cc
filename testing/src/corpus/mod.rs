//! Realistic objectives, each written as plain Rust with no thought of what FASI accepts.

#![allow(missing_docs, clippy::needless_range_loop, reason = "these stand for other people's code")]

use crate::AnyPlatform;
use crate::gradients::Tally;

macro_rules! corpus {
    ($($name:ident)*) => {
        /// Shows every objective to a visitor.
        pub fn show_all(visitor: &mut impl crate::case::Visitor) {
            $($name::show(visitor);)*
        }

        /// Checks every objective on a platform.
        pub fn check_all(platform: &AnyPlatform) {
            $($name::check(platform);)*
        }

        /// Checks every objective's derivatives on the CPU.
        pub fn check_all_gradients() -> Tally {
            [$($name::check_gradients(|_| ())),*].into_iter().sum()
        }
    };
}

pub mod american_put;
pub mod antenna_array;
pub mod battery_dispatch;
pub mod bearing_lifetime;
pub mod cargo_loading;
pub mod cooling_fin;
pub mod credit_scoring;
pub mod depot_location;
pub mod drone_path;
pub mod epidemic_fit;
pub mod exoplanet_orbit;
pub mod fixed_point_filter;
pub mod flow_shop;
pub mod gait_alignment;
pub mod garch_likelihood;
pub mod gaussian_mixture;
pub mod gear_train;
pub mod golf_drive;
pub mod inventory_policy;
pub mod morse_cluster;
pub mod neural_surrogate;
pub mod optical_coating;
pub mod pension_glide_path;
pub mod pid_tuning;
pub mod portfolio_shortfall;
pub mod pressure_vessel;
pub mod risk_parity;
pub mod robot_arm;
pub mod stock_cutting;
pub mod ten_bar_truss;
pub mod thomson_sphere;
pub mod volatility_smile;
pub mod water_main;
pub mod welded_beam;
pub mod wind_farm;
pub mod yield_curve;

corpus! {
    american_put antenna_array battery_dispatch bearing_lifetime cargo_loading cooling_fin credit_scoring
    depot_location drone_path epidemic_fit exoplanet_orbit fixed_point_filter flow_shop gait_alignment
    garch_likelihood gaussian_mixture gear_train golf_drive inventory_policy morse_cluster neural_surrogate
    optical_coating pension_glide_path pid_tuning portfolio_shortfall pressure_vessel risk_parity robot_arm
    stock_cutting ten_bar_truss thomson_sphere volatility_smile water_main welded_beam wind_farm yield_curve
}
