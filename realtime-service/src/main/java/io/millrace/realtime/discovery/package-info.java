/** How Druid finds a replica: through ZooKeeper, or the labels of its pod. */
@NullMarked
package io.millrace.realtime.discovery;

import org.jspecify.annotations.NullMarked;
