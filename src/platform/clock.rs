//! The source of time, which a test can stop and advance.

use super::Instant;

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
