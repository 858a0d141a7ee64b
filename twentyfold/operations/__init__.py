"""The admin's area of the site, with a module for each job, and the probes of its health."""
