/** Deep storage: where segments and manifests are kept. */
@NullMarked
package io.millrace.storage;

import org.jspecify.annotations.NullMarked;
