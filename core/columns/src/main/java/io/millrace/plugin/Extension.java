package io.millrace.plugin;

import java.util.List;

/**
 * Something that a spec picks by its {@code type}. It is a public class with a constructor that
 * takes nothing, and is listed in {@code META-INF/services} under the interface of its kind. One
 * instance serves every thread.
 */
public interface Extension {
  /** Its {@code type} in a spec. */
  String type();

  /** Other types that mean it too. */
  default List<String> aliases() {
    return List.of();
  }
}
