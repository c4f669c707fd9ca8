/** The clients of the Druid cluster that the settings name. */
@NullMarked
package io.millrace.fleet.druid;

import org.jspecify.annotations.NullMarked;
