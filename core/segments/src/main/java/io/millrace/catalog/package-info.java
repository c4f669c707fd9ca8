/** Which segments make up a datasource: the timeline's rules, and the manifests that record it. */
@NullMarked
package io.millrace.catalog;

import org.jspecify.annotations.NullMarked;
