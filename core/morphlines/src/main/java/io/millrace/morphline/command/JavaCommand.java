package io.millrace.morphline.command;

import io.millrace.morphline.Access;
import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Compilation;
import io.millrace.morphline.host.Site;
import java.util.regex.Pattern;
import org.kitesdk.morphline.api.MorphlineRuntimeException;
import org.kitesdk.morphline.api.Record;

/** Runs a block of Java. Unlike Kite's, it sees plugins, and is compiled once for all chains. */
final class JavaCommand extends BaseCommand {
  private static final String DEFAULT_IMPORTS =
      "import java.util.*; import java.io.*; import java.text.*;"
          + " import com.google.common.base.*; import com.google.common.collect.*;"
          + " import org.kitesdk.morphline.api.*; import org.kitesdk.morphline.base.Fields;"
          + " import org.kitesdk.morphline.base.Configs;";
  private static final Pattern IMPORTS_A_RECORD = Pattern.compile("\\.Record\\s*;");

  private final JavaBlock block;

  JavaCommand(Site site) {
    super(site);
    Compilation compilation = site.compilation();
    compilation.require(Access.Kind.CODE, "java");
    String imports = getConfigs().getString(getConfig(), "imports", DEFAULT_IMPORTS);
    String code = getConfigs().getString(getConfig(), "code");
    validateArguments();
    // Without this, java.lang.Record makes the name ambiguous.
    String kiteRecord =
        IMPORTS_A_RECORD.matcher(imports).find() ? "" : "import " + Record.class.getName() + "; ";
    String source = source(kiteRecord + imports, code);
    block =
        compilation.once(
            source,
            JavaBlock.class,
            () -> BlockCompiler.compile("morphline.MorphlineBlock", source, compilation.plugins()));
  }

  private static String source(String imports, String code) {
    return """
      package morphline; %s
      public final class MorphlineBlock implements io.millrace.morphline.command.JavaBlock {
        public Boolean run(org.kitesdk.morphline.api.Record record, com.typesafe.config.Config config,
            org.kitesdk.morphline.api.Command parent, org.kitesdk.morphline.api.Command child,
            org.kitesdk.morphline.api.MorphlineContext context, org.slf4j.Logger logger)
            throws Exception {
          %s
        }
      }"""
        .formatted(imports, code);
  }

  @Override
  protected boolean doProcess(Record record) {
    try {
      return block.run(record, getConfig(), this, getChild(), getContext(), LOG);
    } catch (Exception | AssertionError e) {
      throw new MorphlineRuntimeException("cannot execute script", e);
    }
  }
}
