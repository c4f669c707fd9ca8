/** What travels on the fleet's topics. */
@NullMarked
package io.millrace.fleet.protocol;

import org.jspecify.annotations.NullMarked;
