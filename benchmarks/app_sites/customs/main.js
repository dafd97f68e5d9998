import { createApp } from 'vue'
import Vant, { showToast } from 'vant'
import 'vant/lib/index.css'
import axios from 'axios'

axios.defaults.headers.common['X-CSRF-TOKEN'] = document.querySelector('meta[name="csrf-token"]').content
axios.interceptors.response.use(res => res.data.result, error => {
  showToast('页面已过期，请刷新')
  return Promise.reject(error)
})

createApp({
  data: () => ({ list: [], loading: false, finished: false, error: false, show: false, doc: null }),
  methods: {
    async onLoad() {
      try {
        const page = await axios.post('/h5/bulletin/feed', { type: 'GG', paging: { offset: this.list.length, size: 12 } })
        this.list.push(...page.items)
        this.finished = !page.hasMore
      } catch {
        this.error = true
      }
      this.loading = false
    },
    async open(item) {
      this.doc = await axios.get('/h5/bulletin/view', { params: { docNo: item.docNo } })
      this.show = true
    },
  },
  template: `<van-nav-bar title="云浦海关公告" fixed placeholder />
    <van-notice-bar text="业务咨询请于工作日到政务服务大厅办理。" />
    <van-list v-model:loading="loading" v-model:error="error" :finished="finished" finished-text="没有更多了"
      error-text="请求失败，点击重新加载" @load="onLoad">
      <van-cell v-for="item in list" :key="item.docNo" :title="item.docName" :label="item.issued" size="large"
        is-link @click="open(item)" />
    </van-list>
    <van-popup v-model:show="show" position="bottom" round closeable style="height: 85%">
      <div v-if="doc" style="padding: 32px 16px">
        <h3>{{ doc.docName }}</h3>
        <van-tag plain type="primary">{{ doc.issued }}</van-tag>
        <div v-html="doc.richText"></div>
        <van-cell v-for="file in doc.annex" :key="file.path" icon="description" :title="file.label" :url="file.path" is-link />
      </div>
    </van-popup>`,
}).use(Vant).mount('#app')
