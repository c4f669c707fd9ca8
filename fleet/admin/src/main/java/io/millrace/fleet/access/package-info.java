/** What a spec may reach. */
@NullMarked
package io.millrace.fleet.access;

import org.jspecify.annotations.NullMarked;
