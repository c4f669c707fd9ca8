package io.millrace.pipeline;

import java.net.URI;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A schema registry with Confluent's API.
 *
 * @param urls tried in order
 * @param userInfo {@code name:password}, for basic authentication
 */
public record SchemaRegistryConfig(
    List<URI> urls, @Nullable Secret userInfo, Map<String, Secret> headers) {}
