package io.millrace.morphline.host;

import static java.util.Objects.requireNonNullElseGet;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import io.millrace.morphline.Access;
import io.millrace.morphline.Chain;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineException;
import io.millrace.morphline.Outcome;
import io.millrace.morphline.Receiver;
import io.millrace.morphline.hbase.HBaseColumn;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.Record;

/** A checked config, and what its chains share. */
public final class CompiledMorphline extends Morphline {
  private final Compilation compilation;
  private final Config config;

  /** The chain that was built to check the config. It is the first to be handed out. */
  private final AtomicReference<@Nullable HostedChain> spare = new AtomicReference<>();

  public CompiledMorphline(Compilation compilation, Function<ConfigReader, Config> read) {
    this.compilation = compilation;
    try {
      config = read.apply(new ConfigReader(compilation));
      spare.set(new HostedChain());
    } catch (ConfigException e) {
      throw new MorphlineException(String.valueOf(e.getMessage()), e);
    } catch (StackOverflowError e) {
      throw new MorphlineException("the config nests too deeply", e);
    }
  }

  @Override
  public String id() {
    return config.getString("id");
  }

  @Override
  public List<Access> accesses() {
    return compilation.accesses();
  }

  @Override
  public List<HBaseColumn> hbaseColumns() {
    return compilation.hbaseColumns();
  }

  @Override
  public Chain start(Receiver receiver) {
    HostedChain chain = requireNonNullElseGet(spare.getAndSet(null), HostedChain::new);
    chain.flow.deliverTo(receiver);
    return chain;
  }

  @Override
  public void close() throws IOException {
    Chain chain = spare.getAndSet(null);
    if (chain != null) {
      chain.close();
    }
  }

  private final class HostedChain extends Chain {
    private final Flow flow = new Flow();
    private final Command first = new Host(compilation, flow).build(config);

    @Override
    public Outcome process(Record input) throws IOException {
      return flow.process(first, input);
    }

    @Override
    protected void announce(Consumer<Command> notification) throws IOException {
      flow.announce(() -> notification.accept(first));
    }
  }
}
