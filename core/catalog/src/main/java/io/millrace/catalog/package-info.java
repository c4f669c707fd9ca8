/** A datasource's timeline, and the manifests that it is stored as. */
@NullMarked
package io.millrace.catalog;

import org.jspecify.annotations.NullMarked;
