/** What every service shares: settings, the broker, health, and the way to submit a spec. */
@NullMarked
package io.millrace.fleet;

import org.jspecify.annotations.NullMarked;
