package io.millrace.fleet.streams;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/** Gives all of a process's stores one memory budget, however many partitions it has. */
public final class BoundedRocksDb implements RocksDBConfigSetter {
  private static final LRUCache CACHE = new LRUCache(64 << 20);
  private static final WriteBufferManager WRITE_BUFFERS = new WriteBufferManager(48 << 20, CACHE);

  @Override
  public void setConfig(String store, Options options, Map<String, Object> configs) {
    BlockBasedTableConfig tables = (BlockBasedTableConfig) options.tableFormatConfig();
    options.setTableFormatConfig(tables.setBlockCache(CACHE).setCacheIndexAndFilterBlocks(true));
    options.setWriteBufferManager(WRITE_BUFFERS);
    options.setCompressionType(CompressionType.NO_COMPRESSION);
    options.setInfoLogLevel(InfoLogLevel.ERROR_LEVEL);
    // RocksDB would reserve megabytes of disk for each store's small files.
    options.setAllowFAllocate(false);
    // Blocks are written once and soon deleted. In blob files, compaction never copies them.
    options.setEnableBlobFiles(true);
    options.setMinBlobSize(16 << 10);
  }

  @Override
  public void close(String store, Options options) {
    // The cache and the write buffers outlive every store.
  }
}
