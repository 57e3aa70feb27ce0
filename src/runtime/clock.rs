//! A run's time, which stands still while the run waits only for people.

use std::time::Duration;

#[derive(Debug)]
pub struct Clock {
    time: Duration,
    /// What the outside clock showed when it was last read.
    last_reading: Duration,
}

impl Clock {
    /// Goes on from `milliseconds` of the run's time, at this reading of the outside clock.
    pub fn new(milliseconds: u64, reading: Duration) -> Self {
        Self { time: Duration::from_millis(milliseconds), last_reading: reading }
    }

    /// The run's time in milliseconds.
    pub fn advance(&mut self, reading: Duration, was_paused: bool) -> u64 {
        if !was_paused {
            self.time += reading.saturating_sub(self.last_reading);
        }
        self.last_reading = reading;
        self.time.as_millis() as u64
    }
}
