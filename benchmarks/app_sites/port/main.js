import { createApp } from 'vue'
import { createRouter, createWebHashHistory } from 'vue-router'
import ElementPlus from 'element-plus'
import zhCn from 'element-plus/es/locale/lang/zh-cn'
import 'element-plus/dist/index.css'
import axios from 'axios'

const request = axios.create({ baseURL: '/prod-api', timeout: 10000 })
request.interceptors.response.use(res => res.data)
const listNotice = query => request.post('/portal/notice/page', query)

const Home = {
  data: () => ({ latest: [] }),
  async created() { this.latest = (await listNotice({ pageNum: 1, pageSize: 5 })).data.records },
  template: `<h1>通江达海 服务全球</h1>
    <el-card header="最新公告">
      <p v-for="item in latest" :key="item.noticeId">
        <router-link :to="'/notice/detail/' + item.noticeId">{{ item.noticeTitle }}</router-link>
      </p>
      <el-button link type="primary" @click="$router.push('/notice')">查看更多</el-button>
    </el-card>`,
}
const Notices = {
  data: () => ({ loading: false, rows: [], total: 0, query: { pageNum: 1, pageSize: 10, noticeTitle: '' } }),
  created() { this.getList() },
  methods: {
    async getList() {
      this.loading = true
      const { data } = await listNotice(this.query)
      this.rows = data.records
      this.total = data.total
      this.loading = false
    },
    search() { this.query.pageNum = 1; this.getList() },
    open(row) { this.$router.push({ name: 'detail', params: { id: row.noticeId } }) },
  },
  template: `<el-form inline @submit.prevent>
      <el-form-item label="标题"><el-input v-model="query.noticeTitle" placeholder="请输入标题" /></el-form-item>
      <el-form-item><el-button type="primary" @click="search">搜索</el-button></el-form-item>
    </el-form>
    <el-table v-loading="loading" :data="rows" stripe :row-style="{ cursor: 'pointer' }" @row-click="open">
      <el-table-column type="index" label="序号" width="70" />
      <el-table-column prop="noticeTitle" label="标题" show-overflow-tooltip />
      <el-table-column prop="deptName" label="发布部门" width="160" />
      <el-table-column prop="releaseTime" label="发布时间" width="180" />
    </el-table>
    <el-pagination v-model:current-page="query.pageNum" v-model:page-size="query.pageSize" :total="total"
      background layout="total, sizes, prev, pager, next, jumper" style="margin-top: 16px"
      @current-change="getList" @size-change="search" />`,
}
const Detail = {
  data: () => ({ notice: null }),
  async created() { this.notice = (await request.get('/portal/notice/' + this.$route.params.id)).data },
  template: `<el-page-header content="公告详情" @back="$router.back()" />
    <el-skeleton v-if="!notice" :rows="6" />
    <div v-else class="notice-detail">
      <h2>{{ notice.noticeTitle }}</h2>
      <el-text type="info">{{ notice.deptName }} 发布时间：{{ notice.releaseTime }}</el-text>
      <el-divider />
      <div v-html="notice.noticeContent"></div>
      <p v-for="file in notice.fileList" :key="file.fileId">附件：<el-link type="primary" target="_blank"
        :href="'/prod-api/common/download?fileId=' + file.fileId">{{ file.originalName }}</el-link></p>
    </div>`,
}
const About = { template: '<h2>集团简介</h2><p>澜屿港集团经营集装箱、散杂货和滚装码头，现有生产性泊位二十六个。</p>' }

const router = createRouter({
  history: createWebHashHistory(),
  routes: [
    { path: '/', redirect: '/home' },
    { path: '/home', component: Home },
    { path: '/about', component: About },
    { path: '/notice', component: Notices },
    { path: '/notice/detail/:id', name: 'detail', component: Detail },
  ],
})
createApp({
  template: `<el-container style="max-width: 1200px; margin: auto">
    <el-header><el-menu mode="horizontal" router :default-active="$route.path">
      <el-menu-item index="/home">首页</el-menu-item>
      <el-menu-item index="/about">集团简介</el-menu-item>
      <el-menu-item index="/notice">通知公告</el-menu-item>
    </el-menu></el-header>
    <el-main><router-view :key="$route.fullPath" /></el-main>
    <el-footer>版权所有 澜屿港集团有限公司</el-footer>
  </el-container>`,
}).use(router).use(ElementPlus, { locale: zhCn }).mount('#app')
