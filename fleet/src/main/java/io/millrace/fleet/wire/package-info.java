/** What travels on the fleet's topics. */
@NullMarked
package io.millrace.fleet.wire;

import org.jspecify.annotations.NullMarked;
