package io.millrace.fleet.protocol;

import org.jspecify.annotations.Nullable;

/**
 * What a datasource's coordinator tells parsers and realtime servers, in {@link Topic#LIVE}.
 *
 * @param epoch the one whose segments are open; null if the stream publishes by its period
 * @param revision changes whenever deep storage has a new commit of the datasource
 */
public record LiveStream(@Nullable Long epoch, long revision) {}
