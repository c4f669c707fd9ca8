package io.millrace.pipeline;

import org.jspecify.annotations.Nullable;

/**
 * A database. Its address may hold a password.
 *
 * @param driverClass needed only by a plugin's driver that does not announce itself
 */
public record Jdbc(Secret url, @Nullable Login login, @Nullable String driverClass) {}
