package io.millrace.morphline;

import io.millrace.morphline.hbase.HBaseColumn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;

/** A config that was read and checked. It is thread-safe; each thread starts its own chain. */
public abstract class Morphline implements AutoCloseable {
  /** Internal. It is found as a service, so that this API does not depend on what implements it. */
  public interface Engine {
    Morphline compile(Path file, MorphlineOptions options);

    Morphline compile(String name, String text, MorphlineOptions options);
  }

  protected Morphline() {}

  /**
   * Includes are relative to the file, and all other paths to the working directory.
   *
   * @throws MorphlineException if the config is refused
   */
  public static Morphline compile(Path file, MorphlineOptions options) {
    return engine().compile(file, options);
  }

  /**
   * Messages call the text by the given name.
   *
   * @throws MorphlineException if the config is refused
   */
  public static Morphline compile(String name, String text, MorphlineOptions options) {
    return engine().compile(name, text, options);
  }

  public abstract String id();

  /** All that the config reached for, in order. */
  public abstract List<Access> accesses();

  /** The columns that {@code extractHBaseCells} reads, for a scan to fetch. */
  public abstract List<HBaseColumn> hbaseColumns();

  /** A chain with its own state, for one thread at a time. */
  public abstract Chain start(Receiver receiver);

  /** Frees what checking the config took, if no chain was started. Started chains live on. */
  @Override
  public abstract void close() throws IOException;

  private static Engine engine() {
    return ServiceLoader.load(Engine.class, Engine.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () -> new IllegalStateException("millrace-morphlines has lost its META-INF/services"));
  }
}
