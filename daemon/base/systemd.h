/* systemd.h - the daemon's word to systemd, as sd_notify(3) describes it. One datagram needs
 * no library, and so the unit works wherever the program was built. */
#pragma once

/* Sends "READY=1", "WATCHDOG=1" or the like. Does nothing without systemd, and never blocks. */
void systemd_notify(const char *state);
