"""The only calculator. Commands, pages, the API and the gate get their figures here."""
