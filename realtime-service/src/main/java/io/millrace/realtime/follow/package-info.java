/** Reading the blocks of live streams from the fleet's topics. */
@NullMarked
package io.millrace.realtime.follow;

import org.jspecify.annotations.NullMarked;
