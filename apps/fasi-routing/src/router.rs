//! A network made ready for queries.

use crate::dijkstra::Dijkstra;
use crate::hopfield::Hopfield;
use crate::network::fault_of;
use crate::{Link, Method, Network, Preset, Route, Status};
use fasi_core::platform::require;
use fasi_core::{Error, Platform};
use fasi_device::Site;
use std::fmt;

/// Up to so many nodes a query takes the Hopfield network microseconds, so a device that was asked for is used.
const MOST_NODES_FOR_A_DEVICE: usize = 200;

/// Answers queries on one network, whose links may change their costs and fail between them.
pub struct Router {
    network: Network,
    preset: Preset,
    site: Site,
    solver: Solver,
}

enum Solver {
    Dijkstra(Dijkstra),
    /// With Dijkstra behind it, unless the Hopfield network was asked for by name.
    Hopfield(Box<Hopfield>, Option<Dijkstra>),
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router").field("network", &self.network).field("preset", &self.preset).finish_non_exhaustive()
    }
}

impl Router {
    /// Chooses the method and prepares it. On a device that compiles a kernel.
    pub fn new(network: Network, preset: Preset, platform: &impl Platform) -> Result<Router, Error> {
        let site = Site::of(platform)?;
        let hopfield = |preset| Hopfield::new(&network, preset, site.device.as_ref()).map(Box::new);
        let suits_a_device = network.nodes.len() <= MOST_NODES_FOR_A_DEVICE && !network.has_zones();
        let solver = match preset {
            Preset::Auto if site.device.is_some() && suits_a_device => {
                Solver::Hopfield(hopfield(Preset::Multipliers)?, Some(Dijkstra::new(&network)))
            }
            Preset::Auto => Solver::Dijkstra(Dijkstra::new(&network)),
            _ => Solver::Hopfield(hopfield(preset)?, None),
        };
        Ok(Router { network, preset, site, solver })
    }

    /// The network as it is now.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The method that takes the queries. [`Route::method`] says which one answered each.
    pub fn method(&self) -> Method {
        match self.solver {
            Solver::Dijkstra(_) => Method::Dijkstra,
            Solver::Hopfield(..) => Method::Hopfield,
        }
    }

    fn link(&mut self, link: usize) -> Result<&mut Link, Error> {
        let links = self.network.links.len();
        require!(link < links, "there is no link {link}: there are {links}, counted from 0");
        Ok(&mut self.network.links[link])
    }

    /// Changes a link's cost.
    pub fn set_cost(&mut self, link: usize, cost: f64) -> Result<(), Error> {
        require!(fault_of(cost).is_none(), "link {link} {}", fault_of(cost).unwrap_or_default());
        self.link(link)?.cost = cost;
        if let Solver::Hopfield(hopfield, _) = &mut self.solver {
            hopfield.forget_costs();
        }
        Ok(())
    }

    /// Takes a link out of use, or puts it back.
    pub fn set_failed(&mut self, link: usize, has_failed: bool) -> Result<(), Error> {
        self.link(link)?.has_failed = has_failed;
        if let Solver::Hopfield(hopfield, _) = &mut self.solver {
            hopfield.forget_failures();
        }
        Ok(())
    }

    /// Answers one query. [`Router::routes`] is far faster for each of many.
    pub fn route(&mut self, from: usize, to: usize) -> Result<Route, Error> {
        Ok(self.routes(&[[from, to]])?.remove(0))
    }

    /// Answers a query for each source and destination. No answer depends on the others, or on the threads.
    pub fn routes(&mut self, queries: &[[usize; 2]]) -> Result<Vec<Route>, Error> {
        let Router { network, site, solver, .. } = self;
        let nodes = network.nodes.len();
        let last = queries.as_flattened().iter().copied().max().unwrap_or(0);
        require!(last < nodes, "there is no node {last}: there are {nodes}, counted from 0");
        match solver {
            Solver::Dijkstra(dijkstra) => Ok(dijkstra.routes(network, queries, &site.threads)),
            Solver::Hopfield(hopfield, dijkstra) => {
                let mut routes = hopfield.routes(network, queries, &site.threads)?;
                for (route, ends) in routes.iter_mut().zip(queries) {
                    if let Some(dijkstra) = dijkstra.as_mut().filter(|_| route.status() == Status::Unsettled) {
                        *route = dijkstra.routes(network, &[*ends], &site.threads).remove(0);
                    }
                }
                Ok(routes)
            }
        }
    }
}
