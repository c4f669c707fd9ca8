package io.millrace.morphline;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import io.millrace.morphline.hbase.HBaseColumn;
import io.millrace.morphline.host.Compilation;
import io.millrace.morphline.host.ConfigReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A config that was read and checked. It is thread-safe; each thread starts its own chain. */
public final class Morphline implements AutoCloseable {
  private final Compilation compilation;
  private final Config config;

  /** The chain that was built to check the config. It is the first to be handed out. */
  private final AtomicReference<@Nullable Chain> spare = new AtomicReference<>();

  private Morphline(MorphlineOptions options, Function<ConfigReader, Config> read) {
    compilation = new Compilation(options);
    try {
      config = read.apply(new ConfigReader(compilation));
      spare.set(new Chain(compilation, config));
    } catch (ConfigException e) {
      throw new MorphlineException(String.valueOf(e.getMessage()), e);
    } catch (StackOverflowError e) {
      throw new MorphlineException("the config nests too deeply", e);
    }
  }

  /**
   * Includes are relative to the file, and all other paths to the working directory.
   *
   * @throws MorphlineException if the config is refused
   */
  public static Morphline compile(Path file, MorphlineOptions options) {
    return new Morphline(options, reader -> reader.read(file));
  }

  /**
   * Messages call the text by the given name.
   *
   * @throws MorphlineException if the config is refused
   */
  public static Morphline compile(String name, String text, MorphlineOptions options) {
    return new Morphline(options, reader -> reader.read(name, text));
  }

  public String id() {
    return config.getString("id");
  }

  /** All that the config reached for, in order. */
  public List<Access> accesses() {
    return compilation.accesses();
  }

  /** The columns that {@code extractHBaseCells} reads, for a scan to fetch. */
  public List<HBaseColumn> hbaseColumns() {
    return compilation.hbaseColumns();
  }

  /** A chain with its own state, for one thread at a time. */
  public Chain start(Receiver receiver) {
    Chain chain = spare.getAndSet(null);
    return (chain != null ? chain : new Chain(compilation, config)).deliveringTo(receiver);
  }

  /** Frees what checking the config took, if no chain was started. Started chains live on. */
  @Override
  public void close() throws IOException {
    Chain chain = spare.getAndSet(null);
    if (chain != null) {
      chain.close();
    }
  }
}
