package io.millrace.pipeline;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A database. Its address may hold a password.
 *
 * @param driverClass needed only by a plugin's driver that does not announce itself
 * @param session statements that set up each connection
 */
public record Jdbc(
    Secret url, @Nullable Login login, @Nullable String driverClass, List<String> session) {
  public Jdbc withSession(List<String> statements) {
    return new Jdbc(url, login, driverClass, statements);
  }
}
