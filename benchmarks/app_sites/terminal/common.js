$.extend(true, $.fn.dataTable.defaults, {
  serverSide: true, processing: true, searching: false, ordering: false,
  language: {
    processing: '处理中...', lengthMenu: '显示 _MENU_ 项结果', emptyTable: '表中数据为空',
    info: '显示第 _START_ 至 _END_ 项结果，共 _TOTAL_ 项',
    paginate: { first: '首页', previous: '上页', next: '下页', last: '末页' }
  }
});
