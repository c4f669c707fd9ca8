/** What operators do: submit specs, and move offsets. */
@NullMarked
package io.millrace.fleet.admin;

import org.jspecify.annotations.NullMarked;
