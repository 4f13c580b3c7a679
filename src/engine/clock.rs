//! The engine's one source of time, which a test can stop and advance.

use std::time::Instant;

#[derive(Clone, Debug, Default)]
pub enum Clock {
    #[default]
    System,
    #[cfg(test)]
    Manual(tokio::sync::watch::Sender<Instant>),
}

impl Clock {
    pub fn now(&self) -> Instant {
        match self {
            Self::System => Instant::now(),
            #[cfg(test)]
            Self::Manual(time) => *time.borrow(),
        }
    }

    pub async fn sleep_until(&self, deadline: Instant) {
        match self {
            Self::System => tokio::time::sleep_until(deadline.into()).await,
            #[cfg(test)]
            Self::Manual(time) => drop(time.subscribe().wait_for(|&now| now >= deadline).await),
        }
    }
}

#[cfg(test)]
impl Clock {
    pub fn manual() -> Self {
        Self::Manual(tokio::sync::watch::Sender::new(Instant::now()))
    }

    pub fn advance(&self, by: std::time::Duration) {
        let Self::Manual(time) = self else { panic!("the system's clock cannot be advanced") };
        time.send_modify(|now| *now += by);
    }
}
